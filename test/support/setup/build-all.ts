export { buildAll as setup } from "../../../bin/build.ts";
