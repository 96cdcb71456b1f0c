import { Signal } from "../signal";
import type { Connection } from "./connection";
import type { Key, OrderNews, Status } from "./messages";

export interface Order {
  readonly text: string;
  status: Status | "sent" | "accepted";
  /** The latest note, and at last the outcome. */
  answer: string;
  /** What it is about, once accepted. */
  key?: Key;
}

/** The orders given on this page, each followed to its end. */
export class Orders {
  readonly changed = new Signal<Order>();
  readonly #open = new Map<number, Order>();
  readonly #connection: Connection;
  #lastId = 0;

  constructor(connection: Connection) {
    this.#connection = connection;
    connection.heard.listen((message) => "id" in message && this.#hear(message));
    connection.changed.listen(() => {
      for (const id of this.#open.keys()) {
        this.#fail(id, "The connection was lost before this order ended.");
      }
    });
  }

  give(text: string): void {
    const id = ++this.#lastId;
    const order: Order = { text, status: "sent", answer: "" };
    this.#open.set(id, order);
    this.changed.tell(order);
    if (this.#connection.isOpen) this.#connection.send({ type: "order", id, body: text });
    else this.#fail(id, "There is no connection to the server. Try again when it is back.");
  }

  #fail(id: number, text: string): void {
    this.#hear({ type: "ended", id, status: "failed", text });
  }

  #hear(news: OrderNews): void {
    const order = this.#open.get(news.id);
    if (!order) return;
    if (news.type === "accepted") {
      order.status = "accepted";
      order.key = news.key ?? undefined;
    } else if (news.type === "note") {
      order.answer = news.text;
    } else if (news.type === "ended") {
      order.status = news.status;
      order.answer = news.text || news.status;
      this.#open.delete(news.id);
    }
    this.changed.tell(order);
  }
}
