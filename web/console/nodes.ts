import { byId, element, setText } from "../common/dom.js";
import { drain } from "./drain.js";
import { stateOf } from "./health.js";
import type { Activity, History } from "./history.js";
import { keyedList, type Row } from "./list.js";
import { whileBusy } from "./outcome.js";
import type { NodeView, Overview } from "./overview.js";
import { counted, duration, estimate, percent, whole } from "./words.js";

/** None is the amber or the red that mean trouble. */
const COLOURS = ["#5eead4", "#60a5fa", "#c4a1ff", "#bef264", "#f9a8d4", "#e2e8f0", "#22b8cf", "#818cf8"];

/** For a screen that is too narrow for the table's head. */
const LABELS = ["Players", "Channels", "Sockets", "CPU", "Threads", "Memory", "Lag p99", "Up"];

const colours = new Map<string, string>();

interface Line extends NodeView {
  readonly activity: Activity | undefined;
  readonly lag: string;
  readonly isSelf: boolean;
}

export function colourOf(node: string): string {
  return colours.get(node) ?? "";
}

/** A node keeps its colour for as long as it lives. */
function assignColours(nodes: readonly NodeView[]): void {
  for (const node of colours.keys()) if (!nodes.some((other) => other.node === node)) colours.delete(node);
  for (const { node } of nodes.filter(({ node }) => !colours.has(node))) {
    const used = new Set(colours.values());
    const colour = COLOURS.find((one) => !used.has(one)) ?? COLOURS[colours.size % COLOURS.length];
    colours.set(node, colour as string);
  }
}

function figuresOf({ report, activity, lag, players, channels }: Line): string[] {
  if (!report) return [];
  return [
    whole(players),
    whole(channels),
    whole(report.connections),
    activity ? percent(activity.cpu) : "–",
    activity ? `${percent(activity.load.game)} / ${percent(activity.load.socket)}` : "–",
    `${whole(report.memoryBytes / 2 ** 20)} MiB`,
    lag,
    duration(report.uptimeMs),
  ];
}

function detailOf({ url, report, isSelf }: Line): string {
  const leases = report?.cluster?.leases;
  const parts = [url, report && `v${report.version}`, leases && counted(leases, "lease")];
  const shown = [...parts, isSelf && report?.cluster && "this node"].filter(Boolean);
  // A line may break only between two parts.
  return shown.map((part) => String(part).replaceAll(" ", "\u00a0")).join("\u00a0· ");
}

function makeRow(line: Line): Row<Line> {
  const detail = element("small", { className: "muted" });
  const state = element("span");
  const figures = LABELS.map((label) => {
    const cell = element("td", { className: "figure" });
    cell.dataset.label = label;
    return cell;
  });
  const button = element("button", { className: "small admin-only" }, "Drain");
  button.onclick = (): Promise<void> => whileBusy(button, () => drain(line.node));
  const name = element("th", { scope: "row" }, line.node, detail);
  name.style.setProperty("--node", colourOf(line.node));
  return {
    root: element("tr", {}, name, element("td", {}, state), ...figures, element("td", { className: "figure" }, button)),
    show(next): void {
      const { text, tone } = stateOf(next);
      const texts = figuresOf(next);
      setText(detail, detailOf(next));
      setText(state, text);
      state.className = `state ${tone}`;
      button.disabled = next.report?.phase !== "running";
      for (const [index, cell] of figures.entries()) setText(cell, texts[index] ?? "–");
    },
  };
}

const showLines = keyedList(byId("nodes"), ({ node }) => node, makeRow);

export function showNodes({ nodes, self, tickBucketsSeconds }: Overview, { latest }: History): void {
  assignColours(nodes);
  const lineOf = (node: NodeView): Line => {
    const activity = latest.get(node.node);
    const lag = estimate(activity?.lag?.p99, tickBucketsSeconds);
    return { ...node, activity, lag, isSelf: node.node === self };
  };
  showLines(nodes.map(lineOf));
}
