#!/usr/bin/env node
import { Command } from "commander";
import { version } from "../server/version.js";
import { botsCommand } from "./bots/command.js";
import { devCommand } from "./dev/command.js";
import { initCommand } from "./init.js";
import { k6Command } from "./k6/command.js";
import { migrateCommand } from "./migrate.js";
import { serveCommand } from "./serve.js";
import { terrainCommand } from "./terrain.js";
import { tokenCommand } from "./token.js";
import { tidyVariables } from "./variables.js";

const program = new Command("zoneline")
  .description("A channel-sharded MMO zone server")
  .version(version)
  .addCommand(initCommand())
  .addCommand(devCommand())
  .addCommand(serveCommand())
  .addCommand(migrateCommand())
  .addCommand(botsCommand())
  .addCommand(k6Command())
  .addCommand(terrainCommand())
  .addCommand(tokenCommand());

tidyVariables(process.env);
try {
  await program.parseAsync();
} catch (error) {
  program.error(`error: ${error instanceof Error ? error.message : error}`);
}
