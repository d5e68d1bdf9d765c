import { createZoneClient } from "zoneline/client";
import { fetchZoneInfo } from "../common/zone-info.js";
import { showChannels } from "./channels.js";
import { showChat } from "./chat.js";
import { handleClicks } from "./clicks.js";
import { developmentToken, showDevelopment } from "./dev/development.js";
import { credentials, showDoor, showProblem } from "./door.js";
import { showLevels } from "./levels.js";
import { showStatus } from "./status.js";
import { showVirusWar } from "./virus/screen.js";
import { showWorld } from "./world/screen.js";

const zone = await fetchZoneInfo().catch((error: unknown) => {
  showProblem("The server does not answer. Reload to try again.");
  throw error;
});

const client = createZoneClient({
  url: zone.gameUrl,
  // Both are read for each connection, so one client serves however often the form is filled in.
  token: () => (zone.token === "development" ? developmentToken() : credentials().token),
  get name(): string {
    return credentials().name;
  },
});

handleClicks();
for (const show of [showDoor, showStatus, showLevels, showChannels, showChat, showWorld, showVirusWar]) {
  show(client, zone);
}
if (zone.token === "development") showDevelopment(client, zone);

// A link that merely drops would leave the player standing there for the resume grace.
addEventListener("pagehide", () => void client.close());
