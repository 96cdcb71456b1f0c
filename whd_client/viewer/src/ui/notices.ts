import { byId } from "./dom";

/** What a notice can be about, the most urgent first. */
const SUBJECTS = ["connection", "graphics", "city", "body", "objects"] as const;
type Subject = (typeof SUBJECTS)[number];

/** The banner that says what is missing. It shows the most urgent notice. */
export class Notices {
  readonly #banner = byId("notice", HTMLElement);
  readonly #texts = new Map<Subject, string>();

  show(subject: Subject, text: string): void {
    this.#texts.set(subject, text);
    const urgent = SUBJECTS.map((each) => this.#texts.get(each)).find(Boolean);
    this.#banner.textContent = urgent ?? "";
  }

  failure(subject: Subject, what: string, error: unknown): void {
    this.show(subject, `${what} ${error instanceof Error ? error.message : error}`);
  }

  clear(subject: Subject): void {
    this.show(subject, "");
  }
}
