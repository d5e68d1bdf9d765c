import { InvalidArgumentError, Option } from "commander";
import { type Closed, type CloseReason, LevelType } from "../../client/index.js";

const defaultUrl = "ws://127.0.0.1:7777";
const levelsByName = new Map([
  ["base", LevelType.BASE],
  ["test", LevelType.TEST],
  ["virus_war", LevelType.VIRUS_WAR],
]);

export function urlOption(): Option {
  const defaults = [defaultUrl];
  return new Option("--url <url>", "the server; repeat it to spread over a cluster's nodes")
    .default(defaults, defaultUrl)
    .argParser((text, earlier: string[]) => {
      if (!/^wss?:\/\/\S+$/.test(text) || !URL.canParse(text)) {
        throw new InvalidArgumentError(`It must be a ws:// or wss:// address, such as ${defaultUrl}.`);
      }
      return earlier === defaults ? [text] : [...earlier, text];
    });
}

/** `tokenFlag` is the flag that gives a studio's own tokens. */
export function cannotConnect(urls: string[], { reason, detail }: Closed, tokenFlag: string): string {
  const hints: Partial<Record<CloseReason, string>> = {
    unreachable: "\nStart a server with `zoneline serve`, or name one with --url.",
    unauthorized: `\nSet ZONELINE_JWT_SECRET to the server's secret, or give your own tokens with ${tokenFlag}.`,
  };
  return `cannot connect to ${urls.join(" or ")}: ${reason}${detail ? ` (${detail})` : ""}${hints[reason] ?? ""}`;
}

export function levelOption(): Option {
  const choices = `a level's number, or one of ${[...levelsByName.keys()].join(", ")}`;
  return new Option("--level <level>", choices).default(LevelType.BASE, "base").argParser((text) => {
    const level = /^\d{1,9}$/.test(text) ? Number(text) : levelsByName.get(text);
    if (level === undefined) throw new InvalidArgumentError(`It must be ${choices}.`);
    return level;
  });
}

export function numberFrom(least: number, most: number, kind: "number" | "whole number"): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= least && value <= most && (kind === "number" || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`It must be a ${kind} from ${least} to ${most}.`);
  };
}
