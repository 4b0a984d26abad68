#!/usr/bin/env node
import "./environment.js";

// A static import would be linked, and could fail, before the Node version is checked.
await import("../lib/cli.js");
