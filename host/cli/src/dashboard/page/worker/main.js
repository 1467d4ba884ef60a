// Fetches, decodes and judges off the main thread. Browsers also throttle a hidden page's timers, but not a worker's.

/** @import { Message, Order } from "../messages.js" */
import { init } from "../package/index.js";
import { openFiles } from "./file.js";
import { follow, reportLoss, watchMember } from "./relay.js";
import { request } from "./request.js";

/** @param {Message} message */
const tell = (message) => postMessage(message);

const ready = load();

addEventListener("message", async (/** @type {MessageEvent<Order>} */ { data: order }) => {
  await ready;
  if ("follow" in order) follow(order.follow, tell);
  else if ("member" in order) watchMember(order.member);
  else tell({ opened: openFiles(order.files) });
});

async function load() {
  for (;;) {
    try {
      await init((await request("package/dist/celld_state_js_bg.wasm"))?.body);
      return tell({ news: { kind: "waiting" } });
    } catch (error) {
      await reportLoss(error, tell);
    }
  }
}
