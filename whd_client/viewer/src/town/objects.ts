/** The objects that users have put in the town. They come and go without the town being fetched. */

import { Box3, Group, Mesh, type Object3D, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Assets } from "../net/assets";
import type { ObjectEntry } from "../net/streams";
import type { Topic } from "../net/topic";
import { Signal } from "../signal";
import type { Label } from "../ui/labels";
import type { Notices } from "../ui/notices";

const NAME_REACH = 160; // m
const NAME_HEIGHT = 0.6; // m above an object's top

export class Objects extends Group {
  readonly changed = new Signal();
  readonly #models = new Map<string, Promise<Object3D | undefined>>();
  #named: Label[] = [];
  #scene: string | undefined;
  #turn = 0; // of two updates that wait for models, only the later counts

  constructor(
    private readonly topic: Topic<ObjectEntry>,
    private readonly assets: Assets,
    private readonly notices: Notices,
  ) {
    super();
    topic.changed.listen(() => this.#update());
  }

  show(scene: string | undefined): void {
    this.#scene = scene;
    void this.#update();
  }

  names(eye: Vector3): Label[] {
    return this.#named.filter(({ at }) => at.distanceTo(eye) < NAME_REACH);
  }

  async #update(): Promise<void> {
    const turn = ++this.#turn;
    const entries = [...this.topic.entries.values()].filter(({ scene }) => scene === this.#scene);
    const models = await Promise.all(entries.map((entry) => this.#model(entry)));
    if (turn !== this.#turn) return;
    this.clear();
    this.#named = [];
    for (const [index, entry] of entries.entries()) {
      const model = models[index];
      if (model) this.#put(entry, model.clone());
    }
    this.changed.tell();
  }

  #put({ id, name, at, heading }: ObjectEntry, object: Object3D): void {
    object.position.set(...at);
    // A model is y up and faces +z.
    object.rotation.set(Math.PI / 2, heading + Math.PI / 2, 0);
    this.add(object);
    if (!name) return;
    const top = new Vector3(at[0], at[1], new Box3().setFromObject(object).max.z + NAME_HEIGHT);
    this.#named.push({ id: `object ${id}`, text: name, look: "place", at: top });
  }

  #model(entry: ObjectEntry): Promise<Object3D | undefined> {
    const model = this.#models.get(entry.model) ?? this.#load(entry);
    this.#models.set(entry.model, model);
    return model;
  }

  async #load({ scene, model, name, kind }: ObjectEntry): Promise<Object3D | undefined> {
    try {
      const glb = await this.assets.fetch("kept", scene, model.slice(model.lastIndexOf("/") + 1));
      const root = (await new GLTFLoader().parseAsync(glb, "")).scene;
      root.traverse((part) => {
        part.castShadow = part.receiveShadow = part instanceof Mesh;
      });
      this.notices.clear("objects");
      return root;
    } catch (error) {
      this.#models.delete(model); // it is tried again with the next change
      this.notices.failure("objects", `“${name || kind}” could not be shown.`, error);
    }
  }
}
