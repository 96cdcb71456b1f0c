/** The topics that the page draws, as protocols/streams.py defines them. */

import type { Connection } from "./connection";
import { Topic } from "./topic";

export type Triple = [x: number, y: number, z: number];

export interface SceneEntry {
  revision: number;
}

export interface PersonEntry {
  whd: string;
  id: number;
  scene: string;
  body: string;
  doing: string;
}

export interface MotionEntry {
  time: number;
  rows: Uint8Array;
}

export interface RouteEntry {
  scene: string;
  points: Triple[];
  goal: string;
}

export interface MotionRow {
  x: number;
  y: number;
  z: number;
  heading: number; // radians anticlockwise from east
  speed: number; // m/s
  phase: number; // gait cycles
}

const ROW_BYTES = 32;

export function* motionRows({ rows }: MotionEntry): Generator<[id: number, row: MotionRow]> {
  const data = new DataView(rows.buffer, rows.byteOffset, rows.byteLength);
  for (let at = 0; at + ROW_BYTES <= data.byteLength; at += ROW_BYTES) {
    const float = (column: number) => data.getFloat32(at + 4 * column, true);
    yield [
      data.getUint32(at, true),
      {
        x: float(2),
        y: float(3),
        z: float(4),
        heading: float(5),
        speed: float(6),
        phase: float(7),
      },
    ];
  }
}

export function subscribe(connection: Connection) {
  return {
    scenes: new Topic<SceneEntry>(connection, "scenes"),
    people: new Topic<PersonEntry>(connection, "people"),
    motion: new Topic<MotionEntry>(connection, "motion"),
    routes: new Topic<RouteEntry>(connection, "routes"),
  };
}

export type Streams = ReturnType<typeof subscribe>;
