import { MathUtils, MOUSE, type PerspectiveCamera, TOUCH, Vector3 } from "three";
import { MapControls } from "three/addons/controls/MapControls.js";
import { shortTurn } from "../angles";
import type { Stage } from "./stage";

const AIM_HEIGHT = 1.3; // m above the feet of someone followed
const FARTHEST_OVERVIEW = 1400; // m
const NEAREST = 2.5; // m
const DODGING_WITHIN = 30; // m; from farther off, a hidden person shows as a silhouette
const WALL_GAP = 0.8; // m
const EASING = 3.5; // 1/s, of a glide to another view
const TRAILING = 0.6; // 1/s, of the swing round to behind someone followed

/** Where the camera stands, seen from what it looks at. */
interface Stance {
  distance: number; // m
  tilt: number; // radians above the horizon
  heading: number; // radians anticlockwise from east, of the line of sight
}

const FOLLOWING = { distance: 11, tilt: 0.26 };
const LOOKING_DOWN = { distance: 12, tilt: 0.85 };
const OVERVIEW = { tilt: 0.7, heading: 1.95 };

export interface Subject {
  x: number;
  y: number;
  z: number;
  heading: number;
}

/** Moves the camera: by the visitor's hand, in a glide to a view, or behind somebody. */
export class Rig {
  /** Follow from over the walls, for rooms that are too small to stand back in. */
  looksDown = false;
  readonly #stage: Stage;
  /** Where the camera would be if no wall were in the way. The visitor's hand moves this one. */
  readonly #free: PerspectiveCamera;
  readonly #controls: MapControls;
  readonly #calm = matchMedia("(prefers-reduced-motion: reduce)");
  #subject: (() => Subject | undefined) | undefined;
  #goal = new Vector3();
  /** From the goal to the present target. It shrinks, so even a fast subject is caught up with. */
  #lag = new Vector3();
  /** The parts of the stance that are still gliding. The visitor's hand drops them. */
  #wanted: Partial<Stance> = {};
  #trails = false;
  #reach = 1; // the share of the free camera's distance at which the real one stands

  /** `clearance` gives the share of the way between two points that is free of walls. */
  constructor(
    stage: Stage,
    private readonly clearance: (from: Vector3, to: Vector3) => number,
  ) {
    this.#stage = stage;
    this.#free = stage.camera.clone();
    this.#free.position.set(0, -200, 200);
    this.#controls = new MapControls(this.#free, stage.canvas);
    Object.assign(this.#controls, {
      minDistance: NEAREST,
      maxDistance: 20_000,
      maxPolarAngle: 1.53,
    });
    this.#controls.listenToKeyEvents(stage.canvas);
    this.#controls.addEventListener("change", () => stage.redraw());
    this.#controls.addEventListener("start", () => {
      this.#wanted = {};
      if (!this.#subject) this.#lag.set(0, 0, 0);
    });
    stage.canvas.addEventListener("pointerdown", () => {
      this.#trails = false;
    });
    this.release();
  }

  get target(): Vector3 {
    return this.#controls.target;
  }

  /** Look down on a circle of the ground, at once or in a glide. */
  survey(circle: { x: number; y: number; radius: number }, how: "jump" | "glide"): void {
    this.release();
    const narrowness = Math.max(1, 1 / this.#stage.camera.aspect);
    this.#wanted = {
      ...OVERVIEW,
      distance: Math.min(2 * circle.radius, FARTHEST_OVERVIEW) * narrowness,
    };
    this.#goal.set(circle.x, circle.y, 0);
    this.#lag.subVectors(this.target, this.#goal);
    if (how === "jump") this.update(Number.POSITIVE_INFINITY);
  }

  /** Keep behind whatever `subject` gives. Dragging now turns the camera round it. */
  follow(subject: () => Subject | undefined): void {
    this.#setFollowing(subject);
    const heading = this.#aimAtSubject()?.heading;
    this.#lag.subVectors(this.target, this.#goal);
    const stance = this.looksDown ? LOOKING_DOWN : FOLLOWING;
    this.#wanted = heading === undefined ? { ...stance } : { ...stance, heading };
  }

  release(): void {
    this.#setFollowing(undefined);
    this.#wanted = {};
    this.#lag.set(0, 0, 0);
  }

  /** Says whether the camera is still on its way. */
  update(seconds: number): boolean {
    const { camera } = this.#stage;
    this.#free.aspect = camera.aspect;
    this.#free.updateProjectionMatrix();
    const moving = [this.#glide(seconds), this.#dodge(seconds)];
    this.#free.updateMatrixWorld();
    camera.position.lerpVectors(this.target, this.#free.position, this.#reach);
    camera.lookAt(this.target);
    return moving.includes(true);
  }

  /** Close behind somebody, the camera comes in at once before a wall, and eases out again. */
  #dodge(seconds: number): boolean {
    const distance = this.#free.position.distanceTo(this.target);
    const isClose = this.#subject && distance < DODGING_WITHIN;
    const free = isClose ? this.clearance(this.target, this.#free.position) : 1;
    const room = free < 1 ? Math.max(NEAREST, free * distance - WALL_GAP) / distance : 1;
    this.#reach = Math.min(room, MathUtils.lerp(this.#reach, room, this.#easing(seconds)));
    return room - this.#reach > 0.01;
  }

  #easing(seconds: number): number {
    return this.#calm.matches ? 1 : 1 - Math.exp(-EASING * seconds);
  }

  #glide(seconds: number): boolean {
    const subject = this.#aimAtSubject();
    const gliding = this.#lag.lengthSq() > 0 || Object.keys(this.#wanted).length > 0;
    if (!subject && !gliding) return false;

    const now = stanceOf(this.#free, this.target);
    const wanted = { ...now, ...this.#wanted };
    const share = this.#easing(seconds);
    const trails = subject && this.#trails && !this.#calm.matches;
    const swings = trails && this.#wanted.heading === undefined;
    const turn = shortTurn(now.heading, swings ? subject.heading : wanted.heading);
    const zoom = Math.log(wanted.distance / now.distance);
    // The target closes in faster than the camera, or the subject would leave the picture.
    this.#lag.multiplyScalar((1 - share) ** 2);
    this.target.addVectors(this.#goal, this.#lag);
    this.#stand({
      distance: now.distance * Math.exp(zoom * share),
      tilt: MathUtils.lerp(now.tilt, wanted.tilt, share),
      heading: now.heading + turn * (swings ? 1 - Math.exp(-TRAILING * seconds) : share),
    });

    const left = [zoom, wanted.tilt - now.tilt, swings ? 0 : turn, this.#lag.length()];
    if (left.some((amount) => Math.abs(amount) > 0.01)) return true;
    this.#wanted = {};
    this.#lag.set(0, 0, 0);
    return Math.abs(turn) > 0.3;
  }

  #setFollowing(subject: (() => Subject | undefined) | undefined): void {
    this.#subject = subject;
    this.#trails = Boolean(subject);
    this.#controls.enablePan = this.#controls.zoomToCursor = !subject;
    this.#controls.mouseButtons.LEFT = subject ? MOUSE.ROTATE : MOUSE.PAN;
    this.#controls.touches.ONE = subject ? TOUCH.ROTATE : TOUCH.PAN;
    this.#stage.redraw();
  }

  #aimAtSubject(): Subject | undefined {
    const subject = this.#subject?.();
    if (subject) this.#goal.set(subject.x, subject.y, subject.z + AIM_HEIGHT);
    return subject;
  }

  #stand({ distance, tilt, heading }: Stance): void {
    const back = new Vector3(-Math.cos(heading), -Math.sin(heading), Math.tan(tilt));
    this.#free.position.addVectors(this.target, back.setLength(distance));
    this.#free.lookAt(this.target);
  }
}

function stanceOf(camera: PerspectiveCamera, target: Vector3): Stance {
  const sight = target.clone().sub(camera.position);
  const distance = sight.length();
  return { distance, tilt: Math.asin(-sight.z / distance), heading: Math.atan2(sight.y, sight.x) };
}
