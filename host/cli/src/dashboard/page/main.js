// Decides what the page shows: a live fleet, the overview, files, or why there is none of them.

/** @import { Opened, Polled } from "./messages.js" */
import { startWorker } from "./background.js";
import { saveEvidence, watchForFiles } from "./files.js";
import { Live } from "./live.js";
import { showChart } from "./view/chart.js";
import { onOpenMember, showResponse } from "./view/details.js";
import { byId, setText } from "./view/dom.js";
import { duration, firstOf, fleetName } from "./view/format.js";
import { keepingPlace } from "./view/list.js";
import { showMembers } from "./view/members.js";
import { showFleets, showOverallVerdict } from "./view/overview.js";
import { showSaved, showSavedNotice } from "./view/saved.js";
import { showNotice, showVerdict, summary } from "./view/verdict.js";
import { showVersions } from "./view/versions.js";

const isStatic = document.querySelector("meta[name=static-copy]") !== null;
const fleetKey = new URLSearchParams(location.search).get("fleet") ?? undefined;
const live = new Live();

/** @type {Opened | undefined} */
let opened;
/** @type {Opened | Polled | undefined} */
let drawn;

const order = startWorker(isStatic ? [] : [{ follow: fleetKey }], (message) => {
  if ("response" in message) return showResponse(message.member, message.response);
  if ("news" in message) live.hear(message.news);
  else opened = message.opened;
  show();
});

watchForFiles((files) => order({ files }));
onOpenMember((member) => order({ member: opened ? undefined : member }));
byId("save").addEventListener("click", () => drawn?.kind === "fleet" && saveEvidence(drawn));
byId("close-file").addEventListener("click", () => {
  opened = undefined;
  show();
  byId("open").focus();
});
byId("all-fleets").hidden = isStatic || fleetKey === undefined;

setInterval(show, 1000);
document.addEventListener("visibilitychange", show);
show();

function show() {
  keepingPlace(update);
}

function update() {
  const outdated = opened ? showSavedNotice(opened) : showLiveNotice();
  document.body.classList.toggle("is-outdated", outdated !== undefined);
  for (const warning of document.querySelectorAll(".outdated")) {
    warning.toggleAttribute("hidden", outdated === undefined);
    setText(warning, outdated ?? "");
  }
  const content = opened ?? live.polled;
  if (content !== drawn) draw((drawn = content));
}

/** @param {Opened | Polled | undefined} content */
function draw(content) {
  const judged = content && "report" in content ? content : undefined;
  const overview = content?.kind === "overview" ? content : undefined;
  const files = opened && `${opened.names.length > 1 ? "Files" : "File"}: ${firstOf(opened.names)}`;
  const scope = overview && (overview.namespace === null ? "All namespaces" : `Namespace ${overview.namespace}`);
  setText(byId("subject"), [judged && fleetName(judged), scope, files].filter(Boolean).join(" · "));
  byId("close-file").hidden = !opened;
  byId("save").hidden = content?.kind !== "fleet";
  byId("fleet").hidden = !judged;
  showSaved(opened);
  showFleets(overview);
  showMembers(judged, { live: !opened });
  if (!judged) return;
  showVersions(judged.report);
  showChart(judged.report, judged.kind === "fleet" ? judged.history.points : undefined);
}

/** @returns {string | undefined} A warning, if what is on the page is not the present. */
function showLiveNotice() {
  const { polled, doubt, ageMs } = live;
  if (isStatic && live.isWaiting) {
    showNotice(
      "file",
      "Drop a file to decode it",
      "This copy of the page has no server. It reads saved `/state` responses, or evidence from `celld-state status --record`.",
    );
  } else if (doubt) {
    showNotice(...doubt);
    const verdict = polled?.kind === "fleet" ? ` (${summary(polled.report.condition)})` : "";
    return polled && `This is how it was ${duration(ageMs)} ago${verdict}. It may have changed.`;
  } else if (polled?.kind === "fleet") {
    showVerdict(polled, { since: polled.history.since, ageMs });
  } else if (polled?.kind === "overview") {
    showOverallVerdict(polled, ageMs);
  } else {
    showNotice("offline", "No such fleet", `The server sees no \`${fleetKey}\`. It may have been deleted.`);
  }
  return undefined;
}
