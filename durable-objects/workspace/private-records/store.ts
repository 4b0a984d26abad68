import { and, desc, eq, gt, lte, max, sql } from "drizzle-orm";
import { createInvalidRequestError, RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { buildOptionalCondition } from "../../sql/conditions.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { recordReceipt } from "../work/receipts/store.ts";
import { privateVersions as table } from "./schema.ts";

export interface VersionedRecord<Data> {
  id: string;
  version: number;
  expiresAt: number;
  data: Data;
}

const NO_EXPIRY = Number.MAX_SAFE_INTEGER;
const columns = { id: table.id, version: table.version, expiresAt: table.expiresAt, data: table.data };

const getProjectScope = ({ caller }: WorkspaceContext) => caller.grant.projectIds?.toSorted().join() ?? null;

interface PrivateStoreOptions {
  /** Also the `resource_type` of receipts. Its plural is the invalidation topic. */
  kind: string;
  prefix: string;
  /** The subject of error messages, such as "The proposal". */
  noun: string;
  isPermanent?: true;
}

/**
 * Creates a store of versioned records that only their owner can read. Records expire, and are deleted with the
 * membership.
 */
export function createPrivateStore<Data>({ kind, prefix, noun, isPermanent }: PrivateStoreOptions) {
  const buildAccessCondition = (context: WorkspaceContext) =>
    and(
      eq(table.ownerId, context.member.id),
      eq(table.kind, kind),
      gt(table.expiresAt, context.now()),
      // A record created with broader access could reveal Projects that this credential must not see.
      buildOptionalCondition(getProjectScope(context) ?? undefined, (projectScope) =>
        eq(table.projectScope, projectScope),
      ),
    );

  const publishChange = (context: WorkspaceContext, id: string) =>
    publishInvalidation(context, `${kind}s`, { id, membershipId: context.member.id });

  function insertVersion(context: WorkspaceContext, version: VersionedRecord<Data>): VersionedRecord<Data> {
    const { db } = context;
    db.insert(table)
      .values({ ...version, kind, ownerId: context.member.id, projectScope: getProjectScope(context) })
      .run();
    // Each insert deletes up to two expired rows, so no cleanup job is needed.
    const expiredRowIds = db
      .select({ rowid: sql`rowid` })
      .from(table)
      .where(lte(table.expiresAt, context.now()))
      .limit(2);
    db.delete(table).where(sql`rowid IN ${expiredRowIds}`).run();
    publishChange(context, version.id);
    return version;
  }

  const store = {
    /** Returns the given `version`, or the latest if it is undefined. */
    find: (context: WorkspaceContext, id: string, version?: number) =>
      context.db
        .select(columns)
        .from(table)
        .where(
          and(
            eq(table.id, id),
            buildOptionalCondition(version, (value) => eq(table.version, value)),
            sql`+(${buildAccessCondition(context)})`,
          ),
        )
        .orderBy(desc(table.version))
        .limit(1)
        .get() as VersionedRecord<Data> | undefined,

    get: (context: WorkspaceContext, id: string, version?: number): VersionedRecord<Data> =>
      requireFound(store.find(context, id, version), noun),

    /** Returns the latest version. Throws unless it is `expectedVersion`. */
    requireCurrent(context: WorkspaceContext, id: string, expectedVersion: number | undefined): VersionedRecord<Data> {
      const latest = store.get(context, id);
      if (expectedVersion === undefined)
        throw createInvalidRequestError(`${noun} exists, so say which version of it you are changing.`);
      if (expectedVersion === latest.version) return latest;
      throw new RequestError(
        "revision_conflict",
        `${noun} is at version ${latest.version}, not ${expectedVersion}. Reload it.`,
        {
          current_version: latest.version,
        },
      );
    },

    getLatestVersion: (context: WorkspaceContext, id: string) =>
      context.db
        .select({ version: max(table.version) })
        .from(table)
        .where(eq(table.id, id))
        .get()?.version ?? 0,

    /** Lists all versions of all the member's records, up to `limit`. */
    list: (context: WorkspaceContext, limit: number) =>
      context.db
        .select(columns)
        .from(table)
        .where(buildAccessCondition(context))
        .limit(limit)
        .all() as VersionedRecord<Data>[],

    /** Adds version 1, or the version after `previous` with the same expiry. */
    add(context: WorkspaceContext, data: Data, previous?: VersionedRecord<Data>): VersionedRecord<Data> {
      if (previous) return insertVersion(context, { ...previous, version: previous.version + 1, data });
      const now = context.now();
      const expiresAt = isPermanent ? NO_EXPIRY : now + workLimits.privateWorkMs;
      return insertVersion(context, { id: createId(prefix, now), version: 1, expiresAt, data });
    },

    /**
     * Updates a version without incrementing its number. Use it for state, such as an approval, and not for content.
     */
    updateInPlace(
      context: WorkspaceContext,
      version: VersionedRecord<Data>,
      patch: Partial<Data>,
    ): VersionedRecord<Data> {
      const data = { ...version.data, ...patch };
      context.db
        .update(table)
        .set({ data })
        .where(and(eq(table.id, version.id), eq(table.version, version.version)))
        .run();
      publishChange(context, version.id);
      return { ...version, data };
    },

    remove(context: WorkspaceContext, { id }: VersionedRecord<Data>): void {
      context.db.delete(table).where(eq(table.id, id)).run();
      publishChange(context, id);
    },

    recordReceipt(context: WorkspaceContext, { id, version }: VersionedRecord<Data>, action: string, summary: string) {
      const entry = { tool: `${kind}_${action}`, summary, resource_type: kind, resource_id: id, revision: version };
      return { operation_id: context.operationId, receipt: recordReceipt(context, entry, { isPrivate: true }) };
    },
  };
  return store;
}

export const privateRecordsFeature = defineWorkspaceFeature({
  listeners: [
    {
      "member.removed": ({ db }, { membershipId }) =>
        void db.delete(table).where(eq(table.ownerId, membershipId)).run(),
    },
  ],
});
