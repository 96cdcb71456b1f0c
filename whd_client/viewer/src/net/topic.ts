import { Signal } from "../signal";
import type { Connection } from "./connection";
import type { Frame } from "./messages";

/** The page's copy of one topic, kept up to date across reconnections. */
export class Topic<Entry> {
  readonly entries = new Map<string, Entry>();
  readonly changed = new Signal();
  /** Whether a snapshot has come over the present connection. */
  isCurrent = false;

  constructor(connection: Connection, topic: string) {
    connection.changed.listen(() => {
      this.isCurrent = false;
      if (connection.isOpen) connection.send({ type: "subscribe", topic });
    });
    connection.heard.listen((message) => {
      if (message.type !== "frame" || message.topic !== topic) return;
      // A hidden tab gets no animation frames, so the broker holds back until it is seen again.
      requestAnimationFrame(() => this.isCurrent && connection.send({ type: "seen", topic }));
      this.#apply(message);
    });
  }

  #apply({ snapshot, put = {}, remove = [] }: Frame): void {
    if (snapshot) {
      this.entries.clear();
      this.isCurrent = true;
    }
    for (const key of remove) this.entries.delete(key);
    for (const [key, entry] of Object.entries(put)) this.entries.set(key, entry as Entry);
    this.changed.tell();
  }
}
