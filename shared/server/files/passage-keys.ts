import type { FilePassage } from "../../api/files/schemas.ts";
import { createKeyMapping } from "../../utilities/key-mapping.ts";

/** The stored form of a passage, both in R2 and in a file's `extraction` column. */
export const passageKeys = createKeyMapping<FilePassage>({ location: "place" });
