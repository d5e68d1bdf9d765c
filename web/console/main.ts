import type { Status } from "../../src/ops/status.js";
import { showAdmin } from "./admin.js";
import "./bans.js";
import { showHealth, showOffline } from "./health.js";
import { History } from "./history.js";
import { showLevels } from "./levels.js";
import { showLostNodes } from "./lost-nodes.js";
import { showNodes } from "./nodes.js";
import { tell } from "./outcome.js";
import { overviewOf } from "./overview.js";
import { forgetPlayers, showPlayers } from "./players.js";
import { showReasons } from "./reasons.js";
import { showTrends } from "./trends.js";

const POLL_MS = 1000;
const PATIENCE_MS = 5000;

const PARTS = [showHealth, showTrends, showNodes, showLostNodes, showLevels, showReasons, showAdmin, showPlayers];

const history = new History();

async function fetchStatus(): Promise<Status | undefined> {
  try {
    const response = await fetch("status.json", { signal: AbortSignal.timeout(PATIENCE_MS) });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}

async function poll(): Promise<void> {
  const status = await fetchStatus();
  setTimeout(poll, POLL_MS);
  // What was said of an action during an outage is out of date when it ends.
  if (status && document.body.classList.contains("offline")) tell("");
  document.body.classList.toggle("offline", !status);
  if (!status) {
    forgetPlayers();
    return showOffline();
  }
  const overview = overviewOf(status);
  history.add(overview, Date.now());
  for (const show of PARTS) show(overview, history);
}

void poll();
