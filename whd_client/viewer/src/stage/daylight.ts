import {
  BackSide,
  BufferAttribute,
  Color,
  DirectionalLight,
  Fog,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  SphereGeometry,
  Vector3,
} from "three";
import { Layer, type Stage } from "./stage";

const HORIZON = new Color("#e3edf2");
const ZENITH = new Color("#6fabe6");
const TO_SUN = new Vector3(-0.64, -0.42, 0.64).normalize();
const SHADOW_MAP = 2048; // pixels each way
const SMALLEST_SHADOW_RADIUS = 110; // m
const TALLEST = 400; // m from which a shadow can fall

/** Sky, sun, shadows and haze, all fitted to how much of the town is in view. */
export class Daylight {
  readonly #stage: Stage;
  readonly #sun = new DirectionalLight("#ffefd6", 2);
  readonly #fog = new Fog(HORIZON);
  readonly #sky = skyDome();
  #shadowRadius = 0;

  constructor(stage: Stage) {
    this.#stage = stage;
    const skylight = new HemisphereLight("#e6eeff", "#eadfce", 2.15);
    skylight.position.set(0, 0, 1);
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(SHADOW_MAP);
    this.#sun.shadow.autoUpdate = false;
    stage.scene.add(skylight, this.#sun, this.#sun.target, this.#sky);
    stage.scene.background = HORIZON;
    stage.scene.fog = this.#fog;
    stage.canvas.addEventListener("webglcontextrestored", () => this.recast());
  }

  /** Shadows are kept from frame to frame: call this when what casts them has changed. */
  recast(): void {
    this.#sun.shadow.needsUpdate = true;
  }

  fit(target: Vector3): void {
    const { camera } = this.#stage;
    const distance = camera.position.distanceTo(target);
    this.#fog.near = 120 + 1.1 * distance;
    this.#fog.far = 1100 + 4 * distance;
    camera.near = Math.max(0.3, distance / 25);
    camera.far = this.#fog.far;
    camera.updateProjectionMatrix();
    this.#sky.position.copy(camera.position);
    this.#sky.scale.setScalar(0.9 * camera.far);
    this.#fitShadows(target, Math.max(SMALLEST_SHADOW_RADIUS, 1.15 * distance));
  }

  #fitShadows(centre: Vector3, radius: number): void {
    const { shadow, target, position } = this.#sun;
    const moved = target.position.distanceTo(centre) > radius / 4;
    if (!moved && Math.abs(Math.log(radius / this.#shadowRadius)) < 0.2) return;
    this.#shadowRadius = radius;
    const reach = 1.5 * radius + TALLEST;
    target.position.copy(centre);
    position.copy(centre).addScaledVector(TO_SUN, reach);
    const box = { left: -radius, right: radius, bottom: -radius, top: radius, far: 2 * reach };
    Object.assign(shadow.camera, box).updateProjectionMatrix();
    this.recast();
  }
}

function skyDome(): Mesh {
  const dome = new SphereGeometry(1, 24, 16, 0, 2 * Math.PI, 0, Math.PI / 2).rotateX(Math.PI / 2);
  const points = dome.getAttribute("position");
  const colours = Array.from({ length: points.count }, (_, index) =>
    HORIZON.clone()
      .lerp(ZENITH, 1 - (1 - points.getZ(index)) ** 5)
      .toArray(),
  );
  dome.setAttribute("color", new BufferAttribute(new Float32Array(colours.flat()), 3));
  const paint = { vertexColors: true, side: BackSide, fog: false, depthWrite: false };
  const sky = new Mesh(dome, new MeshBasicMaterial(paint));
  sky.renderOrder = Layer.Backdrop;
  return sky;
}
