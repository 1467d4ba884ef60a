// One request to the dashboard's server, which fails as soon as the server falls silent.

/** The server answers within a second, even while it has no new poll. */
const SILENCE_MS = 3500;
const UNREACHABLE = "No connection to the server";

/**
 * @typedef {object} Answer
 * @property {number} status
 * @property {Headers} headers
 * @property {ArrayBuffer} body
 * @property {number} began When its headers arrived, by `performance.now()`.
 */

/** A failed request, in the words that the page shows. */
export class RequestError extends Error {
  /**
   * @param {string} headline
   * @param {string} cause
   */
  constructor(headline, cause) {
    super(cause);
    this.headline = headline;
  }
}

/**
 * @param {string} path From the page's own folder.
 * @param {Record<string, string | undefined>} params
 * @returns {Promise<Answer | undefined>} Undefined if the server has nothing yet.
 */
export async function request(path, params = {}) {
  const url = new URL(`../${path}`, import.meta.url);
  for (const [name, value] of Object.entries(params)) if (value !== undefined) url.searchParams.set(name, value);
  const answer = await download(url).catch(() => {
    throw new RequestError(UNREACHABLE, "the dashboard's server doesn't answer");
  });
  const { status, headers, body } = answer;
  if (status === 200) return answer;
  if (status === 204) return undefined;
  if (status === 401) {
    throw new RequestError("The token is refused", "the token has changed, so reload the page and give the new one");
  }
  // Our own refusals are plain text. A proxy's page is of no use here.
  const isPlain = headers.get("Content-Type")?.startsWith("text/plain");
  const text = isPlain ? new TextDecoder().decode(body.slice(0, 400)).trim() : "";
  const headline = status === 403 ? "The server refuses this page" : UNREACHABLE;
  throw new RequestError(headline, `the answer is HTTP ${status}${text && `, ${text}`}`);
}

/**
 * A slow link may take as long as it needs, while bytes keep coming.
 * @param {URL} url
 * @returns {Promise<Answer>}
 */
async function download(url) {
  const abort = new AbortController();
  let timer = 0;
  const heard = () => {
    clearTimeout(timer);
    timer = setTimeout(() => abort.abort(), SILENCE_MS);
  };
  try {
    heard();
    const headers = { "X-Requested-With": "celld-state" };
    const response = await fetch(url, { headers, cache: "no-store", signal: abort.signal });
    const began = performance.now();
    heard();
    const watch = new TransformStream({
      transform(chunk, output) {
        heard();
        output.enqueue(chunk);
      },
    });
    const body = await new Response(response.body?.pipeThrough(watch)).arrayBuffer();
    return { status: response.status, headers: response.headers, body, began };
  } finally {
    clearTimeout(timer);
  }
}
