// Plain JavaScript, so that the version check also runs on Node versions without TypeScript support.
const REQUIRED_NODE_MAJOR = 26;

if (Number.parseInt(process.versions.node, 10) < REQUIRED_NODE_MAJOR) {
  console.error(
    `Colloquy needs Node ${REQUIRED_NODE_MAJOR} or newer (found ${process.versions.node}). Install it from https://nodejs.org.`,
  );
  process.exit(1);
}

// Disables the telemetry and update requests of wrangler and Miniflare.
Object.assign(process.env, {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
});
