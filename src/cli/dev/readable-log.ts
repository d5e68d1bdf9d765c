import { styleText } from "node:util";
import { type Logger, pino } from "pino";
import { discreet } from "../../server/log.js";
import { LogOutput } from "../../server/log-output.js";
import { userFrames } from "../stack.js";

/** The server says these at every start. The supervisor says what is needed of them once. */
const START_UP = /^(listening$|play in a browser at |watch the console at )/;

const COLOURS = { warn: "yellow", error: "red", fatal: "red" } as const;

/** A player's text must not move the cursor, or pass for a line of its own. */
function printable(text: string): string {
  const escaped = text.replace(/(?!\n)\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16)}`);
  return escaped.replace(/\n */g, "\n    ");
}

/** An error's message, and where in the user's code it came from. If from nowhere there, its whole stack. */
export function describeError(error: unknown): string {
  const { message = String(error), stack = "" } = Object(error);
  const frames = userFrames(stack);
  return frames.length > 0 ? [message, ...frames].join("\n") : stack || message;
}

function format({ time, severity, msg = "", err, ...fields }: Record<string, unknown>): string {
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  const text = printable(`${msg}${details.join("")}${err ? `\n${describeError(err)}` : ""}`);
  const colour = process.stdout.hasColors?.() && COLOURS[severity as keyof typeof COLOURS];
  const line = `${new Date(time as number).toTimeString().slice(0, 8)} ${String(severity).padEnd(5)} ${text}`;
  return `${colour ? styleText(colour, line) : line}\n`;
}

/** A log for people to read, on standard output. */
export function readableLog(level: string): Logger {
  const output = new LogOutput();
  const write = (line: string): void => {
    const record = JSON.parse(line);
    if (!START_UP.test(record.msg)) output.write(format(record));
  };
  // Under another name, since a game may well log a `level` of its own.
  const formatters = { level: (severity: string): object => ({ severity }) };
  return discreet(pino({ level, base: null, formatters }, { write }));
}
