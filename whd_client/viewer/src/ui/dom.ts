/** Text reaches the document only through `textContent`, so no name or answer can become markup. */

export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`index.html lacks #${id}`);
  return found;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  text = "",
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** `label` is its name for a screen reader, where the text alone would not do. */
export function button(text: string, act: () => void, label?: string): HTMLButtonElement {
  const made = Object.assign(element("button", "", text), { type: "button", ariaLabel: label });
  made.addEventListener("click", act);
  return made;
}

const edited = new WeakSet<HTMLInputElement>();

/** An input that `fill` leaves alone from when the visitor edits it until it is `settle`d. */
export function field(settings: Record<string, string>): HTMLInputElement {
  const input = Object.assign(element("input", ""), settings);
  input.addEventListener("input", () => edited.add(input));
  return input;
}

export function fill(
  input: HTMLInputElement,
  state: { value: string } | { checked: boolean },
): void {
  if (!edited.has(input)) Object.assign(input, state);
}

export function settle(input: HTMLInputElement): void {
  edited.delete(input);
}

/** Gives a list these options, unless it has them already. */
export function offer(list: HTMLSelectElement | HTMLDataListElement, options: string[]): void {
  if (Array.from(list.options, ({ value }) => value).join() === options.join()) return;
  list.replaceChildren(...options.map((text) => new Option(text, text)));
}
