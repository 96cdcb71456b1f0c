// A client written from docs/protocol.md alone. It adds the order "how far is NAME from NAME".
//
//     node --experimental-websocket foreign_client.mjs http://127.0.0.1:8642

// WHD's where_is finds each person, and this client's own service measures between them.
const PROTOCOL = `
Version: 1

Service: MSG_BUFFER measure >$From at >$Scene1 >x1 >y1 to >$To at >$Scene2 >x2 >y2
Help: "The distance between two people on the map, in whole metres."
Answer: (Distance)

Stimulus: MSG_BUFFER how far is >$From from >$To
Help: "Tell how far apart two people are, as the crow flies."
Reaction: WHD MSG_BUFFER where_is <$From
Reaction: SERVER WAIT_FOR_UPDATE (Coord for <$From) >$Scene1 >level1 >x1 >y1
Reaction: WHD MSG_BUFFER where_is <$To
Reaction: SERVER WAIT_FOR_UPDATE (Coord for <$To) >$Scene2 >level2 >x2 >y2
Reaction: SURVEYOR MSG_BUFFER measure <$From at <$Scene1 <x1 <y1 to <$To at <$Scene2 <x2 <y2
Reaction: SERVER WAIT_FOR_UPDATE (Distance) >metres
Reaction: SERVER REPLY <$From is <metres m from <$To as the crow flies.
EndReact.
`;

function measure({ From, Scene1, x1, y1, To, Scene2, x2, y2 }) {
  // The broker, too, compares names without regard to case or accents.
  if (From.localeCompare(To, "en", { sensitivity: "base" }) === 0) {
    return { type: "refusal", cause: `${From} is named twice. Name two different people.` };
  }
  if (Scene1 !== Scene2) {
    return { type: "refusal", cause: `${From} is in ${Scene1}, but ${To} is in ${Scene2}.` };
  }
  return { type: "answer", values: [Math.round(Math.hypot(x2 - x1, y2 - y1))] };
}

function fail(cause) {
  console.error(cause);
  process.exit(1);
}

const address = process.argv[2] ?? "";
if (!address.startsWith("http://") || !URL.canParse(address)) {
  fail("Give the broker's address, such as http://127.0.0.1:8642");
}

const socket = new WebSocket(`ws://${new URL(address).host}/ws`);
const send = (message) => socket.send(JSON.stringify(message));

socket.onopen = () => send({ type: "hello", v: 1, kind: "SURVEYOR", protocol: PROTOCOL });
socket.onerror = () => fail(`The connection to ${address} failed. Is the broker running?`);
socket.onmessage = ({ data }) => {
  const message = JSON.parse(data);
  switch (message.type) {
    case "welcome":
      console.log(`Joined as ${message.client}`);
      break;
    case "request":
      send({ request: message.request, ...measure(message.args) });
      break;
    case "error":
      if (message.fatal) fail(message.cause);
      console.error(message.cause);
      break;
  }
};
