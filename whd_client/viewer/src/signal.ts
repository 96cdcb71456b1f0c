/** A piece of news that any number of listeners can hear. */
export class Signal<News = void> {
  readonly #listeners = new Set<(news: News) => void>();

  listen(listener: (news: News) => void): void {
    this.#listeners.add(listener);
  }

  tell(news: News): void {
    for (const listener of this.#listeners) listener(news);
  }
}
