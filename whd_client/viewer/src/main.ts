/** Starts the page and joins its parts. Orders work even where nothing can be drawn. */

import { Assets } from "./net/assets";
import { Connection, type Link } from "./net/connection";
import { FILES_PROTOCOL, Files } from "./net/files";
import { Orders } from "./net/orders";
import { subscribe } from "./net/streams";
import { Watch } from "./net/watch";
import { Stage } from "./stage/stage";
import type { TownView } from "./town/view";
import { downloadPose, offerAttachments } from "./ui/attachments";
import { byId } from "./ui/dom";
import { Notices } from "./ui/notices";
import { OrderBox } from "./ui/order-box";
import { Studio } from "./ui/studio";
import { Visit } from "./visit";

const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
const notices = new Notices();
const connection = new Connection(token, FILES_PROTOCOL);
const orders = new Orders(connection);
const orderBox = new OrderBox(orders);
const files = new Files(connection, orders);
const stage = Stage.on(byId("stage", HTMLCanvasElement));

offerAttachments(files, (name) => orderBox.type(name));
orders.ended.listen(downloadPose);
notices.show("connection", describe(connection.link));
connection.changed.listen(() => notices.show("connection", describe(connection.link)));
// Pasting the address with its token into the same tab does not load the page again by itself.
addEventListener("hashchange", () => connection.link.state === "refused" && location.reload());

if (stage) {
  const streams = subscribe(connection);
  const { scenery, focused } = new Visit(stage, streams, notices, new Assets(token), orders);
  const studio = new Studio(orders, files);
  const watch = new Watch(connection);
  focused.listen((name) => studio.show(name));
  stage.drawn.listen(() => watch.move(scenery.scene, stage.camera.position.toArray()));
  const suggest = () => {
    const person = streams.people.entries.keys().next().value;
    if (scenery.view) orderBox.suggest(example(scenery.view, person));
  };
  connection.changed.listen(() => scenery.forget());
  scenery.changed.listen(suggest);
  streams.people.changed.listen(suggest);
} else {
  notices.show(
    "graphics",
    "The town cannot be drawn, because this browser has no WebGL 2. " +
      "Turn on hardware acceleration, or try another browser. Orders still work.",
  );
}

function describe(link: Link): string {
  switch (link.state) {
    case "dialling":
      return "Connecting…";
    case "lost":
      return "No connection to the server. Trying again…";
    case "refused":
      return `The server refused this page. ${link.cause}`;
    case "open":
      return "";
  }
}

/** A first order that makes sense in this town. */
function example({ labels }: TownView, person: string | undefined): string {
  if (!labels.length) return "help";
  const place = labels.some(({ kind }) => kind === "theatre") ? "Theatre" : labels[0].text;
  return person ? `send ${person} to ${place}` : `add James at ${place}`;
}
