import { Group } from "three";
import type { Assets } from "../net/assets";
import type { MotionRow, PersonEntry, Streams } from "../net/streams";
import type { Stage } from "../stage/stage";
import type { Notices } from "../ui/notices";
import { readBody } from "./body";
import { Tracks } from "./tracks";
import { Troupe } from "./troupe";

const MOST_MARKED = 12; // up to so many people, all of them show through buildings

export interface Figure {
  name: string;
  person: PersonEntry;
  row: MotionRow;
}

/** The people of the scene on show. */
export class Crowd {
  /** Those of the last frame; whoever is followed is first. */
  figures: Figure[] = [];
  readonly #group = new Group();
  readonly #tracks = new Map<string, Tracks>(); // by WHD
  readonly #troupes = new Map<string, Troupe | "loading">(); // by body

  constructor(
    private readonly stage: Stage,
    private readonly streams: Streams,
    private readonly assets: Assets,
    private readonly notices: Notices,
  ) {
    stage.scene.add(this.#group);
    streams.motion.changed.listen(() => this.#hearMotion());
    streams.people.changed.listen(() => this.#loadBodies());
  }

  rowOf(name: string): MotionRow | undefined {
    const person = this.streams.people.entries.get(name);
    return person && this.#tracks.get(person.whd)?.of(person.id);
  }

  /** Says whether anyone is still moving. */
  update(now: number, scene: string | undefined, followed: string | undefined): boolean {
    const moving = Array.from(this.#tracks.values(), (tracks) => tracks.advance(now));
    this.figures = [];
    for (const [name, person] of this.streams.people.entries) {
      const row = person.scene === scene && this.rowOf(name);
      if (row) this.figures[name === followed ? "unshift" : "push"]({ name, person, row });
    }
    for (const [body, troupe] of this.#troupes) {
      if (!(troupe instanceof Troupe)) continue;
      const members = this.figures.filter(({ person }) => person.body === body);
      const isFew = this.figures.length <= MOST_MARKED;
      const marked = isFew ? members.length : Number(members.some(({ name }) => name === followed));
      const rows = members.map(({ row }) => row);
      troupe.show(rows, marked);
    }
    return moving.includes(true);
  }

  #hearMotion(): void {
    const { entries } = this.streams.motion;
    for (const whd of this.#tracks.keys()) if (!entries.has(whd)) this.#tracks.delete(whd);
    for (const [whd, entry] of entries) {
      const tracks = this.#tracks.get(whd) ?? new Tracks();
      this.#tracks.set(whd, tracks);
      tracks.hear(entry, performance.now());
    }
    this.stage.redraw();
  }

  #loadBodies(): void {
    for (const { body } of this.streams.people.entries.values()) {
      if (!this.#troupes.has(body)) this.#load(body);
    }
    this.stage.redraw();
  }

  async #load(body: string): Promise<void> {
    this.#troupes.set(body, "loading");
    try {
      const troupe = new Troupe(await readBody(await this.assets.fetch("body", body)));
      this.#troupes.set(body, troupe);
      this.#group.add(troupe);
      this.notices.clear("body");
      this.stage.redraw();
    } catch (error) {
      // It is tried again with the next news of people.
      this.#troupes.delete(body);
      this.notices.failure("body", `The body “${body}” could not be shown.`, error);
    }
  }
}
