export { buildWorker as setup } from "../../../bin/build.ts";
