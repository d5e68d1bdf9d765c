/** What `command.ts` hands to the k6 script, as settings.json. */
export interface Settings {
  url: string[];
  level: number;
  gameVersion?: string;
  walkers: number;
  churners: number;
  duration: number;
  rate: number;
  joinMs: number;
  echoMs: number;
}
