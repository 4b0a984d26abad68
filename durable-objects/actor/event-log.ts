import { gt, lt, max, sql } from "drizzle-orm";
import { type Actor, definePreparedStatements } from "./actor.ts";
import { events } from "./schema.ts";

export interface LoggedEvent<Data> {
  sequence: number;
  subject: string;
  data: Data;
}

const getStatements = definePreparedStatements((db) => ({
  append: db
    .insert(events)
    .values({ subject: sql.placeholder("subject"), data: sql.placeholder("data") })
    .returning({ sequence: events.sequence })
    .prepare(),
  listAfter: db
    .select()
    .from(events)
    .where(gt(events.sequence, sql.placeholder("after")))
    .orderBy(events.sequence)
    .limit(sql.placeholder("limit"))
    .prepare(),

  lastSequence: db
    .select({ sequence: max(events.sequence) })
    .from(events)
    .prepare(),
}));

/**
 * Records that `subject` changed and returns the event's sequence number. Rows hold ids, never content, so readers
 * always load the current state.
 */
export const appendEvent = (actor: Actor, subject: string, data: unknown = null): number =>
  getStatements(actor).append.get({ subject, data }).sequence;

export const getLastEventSequence = (actor: Actor) => getStatements(actor).lastSequence.get()?.sequence ?? 0;

export function listEventsAfter<Data = null>(actor: Actor, afterSequence: number, limit: number) {
  const rows = getStatements(actor).listAfter.all({ after: afterSequence, limit: limit + 1 }) as LoggedEvent<Data>[];
  const page = rows.slice(0, limit);
  return { events: page, cursor: page.at(-1)?.sequence ?? afterSequence, hasMore: rows.length > limit };
}

/** Deletes the events before `sequence`. Always retains the newest event, so that sequence numbers never restart. */
export function deleteEventsBefore(actor: Actor, sequence: number): void {
  actor.db
    .delete(events)
    .where(lt(events.sequence, Math.min(sequence, getLastEventSequence(actor))))
    .run();
}
