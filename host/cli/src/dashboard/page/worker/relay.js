// Follows the server's polls, and the raw response of the member whose details are open.

/** @import { Message, Poll, Polled } from "../messages.js" */
/** @import { Answer } from "./request.js" */
import { decodeState } from "../package/index.js";
import { MAX_BYTES, causeOf, judge } from "./judge.js";
import { RequestError, request } from "./request.js";

const RETRY_MS = 500;

/** @type {string | undefined} */
let member;
let fetchingResponse = false;

/** @param {string | undefined} uid */
export function watchMember(uid) {
  member = uid;
}

/**
 * @param {string | undefined} fleet One of an overview's fleets.
 * @param {(message: Message) => void} tell
 */
export async function follow(fleet, tell) {
  /** @type {string | undefined} */
  let after;
  for (;;) {
    try {
      const answer = await request("api/poll", { fleet, after, member });
      if (answer) {
        const [id, news] = read(answer);
        after = id;
        tell({ news });
        fetchResponse(tell);
      } else if (after === undefined) {
        tell({ news: { kind: "waiting" } });
      }
    } catch (error) {
      after = undefined;
      await reportLoss(error, tell);
    }
  }
}

/**
 * Tells the page why a request failed, and pauses before the next.
 * @param {unknown} error
 * @param {(message: Message) => void} tell
 */
export async function reportLoss(error, tell) {
  const headline = error instanceof RequestError ? error.headline : "The server's answer can't be read";
  tell({ news: { kind: "lost", headline, cause: causeOf(error) } });
  await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
}

/**
 * @param {Answer} answer
 * @returns {[id: string, Polled]}
 */
function read({ headers, body, began }) {
  const sentAgeMs = Number(headers.get("Poll-Age-Ms") ?? NaN);
  if (Number.isNaN(sentAgeMs)) throw new Error("something else answers in place of the server, such as a login page");
  /** @type {Poll} */
  const poll = JSON.parse(new TextDecoder().decode(body));
  const judged = poll.kind === "fleet" ? { ...poll, ...judge(JSON.stringify(poll.evidence)) } : poll;
  return [poll.id, { ...judged, ageMs: sentAgeMs + performance.now() - began }];
}

/** @param {(message: Message) => void} tell */
async function fetchResponse(tell) {
  const asked = member;
  if (asked === undefined || fetchingResponse) return;
  fetchingResponse = true;
  // A lost server is for the polls to report.
  const { body } = (await request("api/response", { member: asked }).catch(() => undefined)) ?? {};
  fetchingResponse = false;
  tell({
    member: asked,
    response: body && { body: new Blob([body]), state: decodeState(body, { maxBytes: MAX_BYTES }) },
  });
}
