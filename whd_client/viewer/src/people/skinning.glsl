uniform highp sampler2D poses;
attribute vec4 skinIndex;
attribute vec4 skinWeight;
attribute vec2 gait; // the phase, and how much of a walk it is from 0 to 1

mat3x4 jointIn(int frame, int joint) {
  return mat3x4(
    texelFetch(poses, ivec2(3 * joint, frame), 0),
    texelFetch(poses, ivec2(3 * joint + 1, frame), 0),
    texelFetch(poses, ivec2(3 * joint + 2, frame), 0)
  );
}

// Multiply a point by it from the left.
mat3x4 skinning() {
  float frame = fract(gait.x) * float(WALK_FRAMES);
  int earlier = int(frame) % WALK_FRAMES;
  int later = (earlier + 1) % WALK_FRAMES;
  vec3 shares = vec3(gait.y * (1.0 - fract(frame)), gait.y * fract(frame), 1.0 - gait.y);
  mat3x4 sum = mat3x4(0.0);
  for (int slot = 0; slot < 4; slot++) {
    if (skinWeight[slot] == 0.0) continue;
    int joint = int(skinIndex[slot]);
    sum += skinWeight[slot] * (
      shares.x * jointIn(earlier, joint) +
      shares.y * jointIn(later, joint) +
      shares.z * jointIn(WALK_FRAMES, joint)
    );
  }
  return sum;
}
