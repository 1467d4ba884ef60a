// Fetches, decodes and judges off the main thread. Browsers also throttle a hidden page's timers, but not a worker's.

/** @import { Message, Order } from "../messages.js" */
import { init } from "../package/index.js";
import { openFiles } from "./file.js";
import { follow, watchMember } from "./relay.js";
import { request } from "./request.js";

/** @param {Message} message */
const tell = (message) => postMessage(message);

const ready = request("package/dist/celld_state_js_bg.wasm").then((module) => init(module?.body));
// After an error, the page starts another worker.
ready.then(() => tell({ news: { kind: "waiting" } }), reportError);

addEventListener("message", async (/** @type {MessageEvent<Order>} */ { data: order }) => {
  await ready;
  if ("follow" in order) follow(order.follow, tell);
  else if ("member" in order) watchMember(order.member);
  else tell({ opened: openFiles(order.files) });
});
