import { basename, dirname, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ChokidarOptions, type FSWatcher, watch } from "chokidar";

/** An editor's save, a checkout or a generator writes many times in a row. This much quiet ends such a burst. */
const QUIET_MS = 150;

const SOURCE = /\.([cm]?[jt]s|json|ya?ml|proto|csv|obj|glb|gltf|bin)$/i;
const TEST = /\.(test|spec)\.\w+$/;
/** Hidden files, packages, and the large folders that Unity and Unreal write. */
const SKIPPED = /^(\..*|node_modules|Library|Temp|Logs|Intermediate|Saved|Binaries|DerivedDataCache)$/;

/** Collects the files that change: the source files in a folder, and the ones that the project uses, wherever they are. */
export class Changes {
  readonly ready: Promise<unknown>;
  private readonly inFolder: Promise<FSWatcher>;
  private used: FSWatcher | undefined;
  private readonly files = new Set<string>();
  private timer: NodeJS.Timeout | undefined;

  /** `onBurst` is called at the end of each burst of changes. */
  constructor(
    private readonly folder: string,
    private readonly onBurst: () => void,
    private readonly onError: (error: unknown) => void,
  ) {
    this.inFolder = this.watch([folder], {
      ignored: (path, stats) =>
        (relative(folder, path) !== "" && SKIPPED.test(basename(path))) ||
        (stats?.isFile() === true && (!SOURCE.test(path) || TEST.test(path))),
    });
    this.ready = this.inFolder;
  }

  /** Replaces the files that the project uses. */
  async watchUsed(files: readonly string[]): Promise<void> {
    // Watch their folders, since a watch on a file ends when a tool deletes the file to write it again.
    const folders = [...new Set(files.map((file) => dirname(file)))];
    const wanted = new Set([...files, ...folders]);
    const last = this.used;
    this.used = await this.watch(folders, { depth: 0, ignored: (path) => !wanted.has(resolve(path)) });
    await last?.close();
  }

  /** The files that have changed since the last call, once no more are changing. */
  async take(): Promise<string[]> {
    for (let count = -1; count < this.files.size; ) {
      count = this.files.size;
      await sleep(QUIET_MS);
    }
    const files = [...this.files];
    this.files.clear();
    clearTimeout(this.timer);
    return files;
  }

  async close(): Promise<void> {
    await Promise.all([(await this.inFolder).close(), this.used?.close()]);
    clearTimeout(this.timer);
  }

  private watch(paths: string[], options: ChokidarOptions): Promise<FSWatcher> {
    const watcher = watch(paths, { ...options, ignoreInitial: true });
    watcher.on("error", this.onError).on("all", (event, path) => {
      if (event.endsWith("Dir")) return;
      this.files.add(relative(this.folder, path));
      clearTimeout(this.timer);
      this.timer = setTimeout(this.onBurst, QUIET_MS);
    });
    return new Promise((ready) => watcher.once("ready", () => ready(watcher)));
  }
}
