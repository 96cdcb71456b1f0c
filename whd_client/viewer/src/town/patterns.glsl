// Every pattern is told `blur`, the size of a pixel in its own units, and fades to its mean colour
// where its details would flicker.

const vec3 PAINT = vec3(0.82, 0.82, 0.79);
const vec3 GLASS = vec3(0.075, 0.12, 0.17);

float hash(vec2 cell) {
  vec3 mixed = fract(cell.xyx * vec3(0.1071, 0.1393, 0.0947));
  mixed += dot(mixed, mixed.yzx + 29.7);
  return fract((mixed.x + mixed.y) * mixed.z);
}

float noise(vec2 spot) {
  vec2 cell = floor(spot);
  vec2 share = smoothstep(0.0, 1.0, fract(spot));
  float below = mix(hash(cell), hash(cell + vec2(1, 0)), share.x);
  float above = mix(hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)), share.x);
  return mix(below, above, share.y) - 0.5;
}

// How much of a pixel lies between `from` and `to`.
float band(float x, float from, float to, float blur) {
  return max(0.0, min(x + 0.5 * blur, to) - max(x - 0.5 * blur, from)) / blur;
}

// The same for a band that repeats at each whole number.
float stripes(float x, float from, float to, float blur) {
  vec2 ends = x + vec2(-0.5, 0.5) * blur;
  vec2 covered = floor(ends) * (to - from) + clamp(fract(ends), from, to);
  return (covered.y - covered.x) / blur;
}

// Rows of stones or tiles, each one unit in size and half a unit off the row below.
float courses(vec2 spot, vec2 blur, float joint) {
  float sharp = 1.0 - smoothstep(0.15, 0.6, max(blur.x, blur.y));
  spot.x += 0.5 * floor(spot.y);
  float stone = stripes(spot.x, 0.04, 1.0, blur.x) * stripes(spot.y, joint, 1.0, blur.y);
  return 1.0 + sharp * (0.07 * (hash(floor(spot)) - 0.5) + 0.2 * (stone - 0.96 + joint));
}

// A row of windows in the storey that starts at y = 0. `box` is left, right, sill and lintel.
vec3 windows(vec3 wall, vec2 spot, vec2 blur, vec4 box, float glint) {
  float frame = stripes(spot.x, box.x - 0.025, box.y + 0.025, blur.x) *
    stripes(spot.y, box.z - 0.035, box.w + 0.025, blur.y);
  float across = stripes(spot.x, box.x, box.y, blur.x) - stripes(spot.x, 0.492, 0.508, blur.x);
  float bar = mix(box.z, box.w, 0.7);
  float up = stripes(spot.y, box.z, box.w, blur.y) - stripes(spot.y, bar, bar + 0.014, blur.y);
  vec3 glass = GLASS * (1.0 + 1.3 * glint + 0.9 * fract(spot.y));
  return mix(mix(wall, PAINT, 0.85 * frame), glass, across * up);
}

// `spot` counts bays along the wall and storeys up it.
vec3 facade(vec3 wall, int pattern, vec2 spot, vec2 blur, float storeys) {
  wall *= mix(0.84, 1.0, smoothstep(0.0, 1.3, spot.y));
  wall *= 1.0 - 0.3 * band(spot.y, -1.0, 0.13, blur.y);
  wall = mix(wall, PAINT, 0.55 * band(spot.y, storeys - 0.07, storeys, blur.y));
  if (pattern == BLANK || spot.y > storeys) return wall;

  float glint = mix(hash(floor(spot)), 0.5, min(1.0, 2.0 * max(blur.x, blur.y)));
  vec4 box = vec4(0.32, 0.68, 0.3, 0.77);
  if (pattern == HALL) box = vec4(0.36, 0.64, 0.25, 0.8);
  if (pattern == OFFICES) box = vec4(0.07, 0.93, 0.32, 0.8);
  if (pattern == SHOPS) {
    wall = mix(wall, PAINT, 0.5 * band(spot.y, 0.96, 1.03, blur.y));
    if (spot.y < 1.0) box = vec4(0.14, 0.86, 0.2, 0.8);
  }
  return windows(wall, spot, blur, box, glint);
}

// `spot` is metres along the track and across it.
vec3 track(vec3 ballast, vec2 spot, vec2 blur) {
  float side = abs(spot.y);
  float sleeper = stripes(spot.x * 1.5, 0.0, 0.4, blur.x * 1.5) * band(side, -1.2, 1.2, blur.y);
  return mix(ballast * (1.0 - 0.45 * sleeper), vec3(0.07), band(side, 0.66, 0.78, blur.y));
}

// Unless a pattern says otherwise, `spot` is in metres.
vec3 paint(vec3 colour, int pattern, vec2 spot, float amount) {
  vec2 blur = fwidth(spot) + 0.002;
  if (pattern == PLAIN) return colour;
  if (pattern >= BLANK) return facade(colour, pattern, spot, blur, amount);
  if (pattern == SLABS) return colour * courses(spot / amount, blur / amount, 0.04);
  if (pattern == TILES) return colour * courses(spot * 3.0, blur * 3.0, 0.22);
  if (pattern == TRACK) return track(colour, spot, blur);
  if (pattern == ZEBRA) return mix(colour, PAINT, amount * stripes(spot.y, 0.25, 0.75, blur.y));
  vec2 scale = pattern == WATER ? vec2(0.25, 0.9) : vec2(pattern == GRASS ? 0.11 : 0.3);
  float sharp = 1.0 - smoothstep(0.2, 1.0, max(blur.x * scale.x, blur.y * scale.y));
  return colour * (1.0 + amount * sharp * noise(spot * scale));
}
