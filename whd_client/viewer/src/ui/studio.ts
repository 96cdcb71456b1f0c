import type { Files } from "../net/files";
import type { Facts, Orders } from "../net/orders";
import { byId } from "./dom";
import { JointEditor } from "./joint-editor";
import { Mixer } from "./mixer";

const REFRESH = 700; // ms between two looks at what runs

/** What the parts of the panel may do. `have` gives the order "have NAME ..." and shows its end. */
export interface Director {
  have(...words: (string | number)[]): Promise<void>;
}

/** The panel for one person's plugins and joints. It knows and does all by orders. */
export class Studio implements Director {
  readonly #toggle = byId("animate", HTMLButtonElement);
  readonly #panel = byId("studio", HTMLElement);
  readonly #outcome = byId("studio-outcome", HTMLElement);
  readonly #mixer = new Mixer(this);
  readonly #editor: JointEditor;
  #name: string | undefined;
  #timer: number | undefined;
  /** Rises with each order and each change of person, so that a stale listing is not shown. */
  #turn = 0;

  constructor(
    private readonly orders: Orders,
    files: Files,
  ) {
    this.#editor = new JointEditor(this, files);
    this.#toggle.addEventListener("click", () => {
      this.#panel.hidden = !this.#panel.hidden;
      this.#toggle.ariaPressed = String(!this.#panel.hidden);
      this.#refresh();
    });
  }

  /** `name` is whom it is about, if there is anyone. */
  show(name: string | undefined): void {
    if (name === this.#name) return;
    this.#name = name;
    this.#toggle.hidden = name === undefined;
    if (name === undefined && !this.#panel.hidden) this.#toggle.click();
    byId("studio-name", HTMLElement).textContent = name ?? "";
    this.#outcome.textContent = "";
    this.#refresh();
  }

  async have(...words: (string | number)[]): Promise<void> {
    if (this.#name === undefined) return;
    this.#turn++;
    const { status, answer } = await this.orders.ask(["have", this.#name, ...words]);
    this.#outcome.textContent = status === "failed" ? answer : "";
    this.#refresh();
  }

  async #refresh(): Promise<void> {
    clearTimeout(this.#timer);
    const [name, turn] = [this.#name, ++this.#turn];
    if (name === undefined || this.#panel.hidden) return;
    this.#timer = setTimeout(() => this.#refresh(), 10 * REFRESH);
    const [plugins, joints] = await Promise.all([
      this.#list("plugins", name),
      this.#list("joints", name),
    ]);
    if (turn !== this.#turn) return;
    if (plugins) this.#mixer.show(plugins);
    if (joints) this.#editor.show(joints);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#refresh(), REFRESH);
  }

  async #list(what: string, name: string): Promise<Facts | undefined> {
    const { status, facts } = await this.orders.ask(["list", what, "of", name]);
    return status === "done" ? facts : undefined;
  }
}
