import type { BacklogField, BacklogStage, ImportedPriority } from "../../../shared/api/import-export/schemas.ts";

/** Removes case, accents, whitespace and punctuation, so that "Due_Date " equals "due date". */
export const normalizeTerm = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toLowerCase();

/** Builds a lookup from comma-separated synonym lists. `rank` is the synonym's index in its list. */
function createSynonymLookup<Value extends string>(synonyms: Record<Value, string>) {
  const entries = (Object.entries(synonyms) as [Value, string][]).flatMap(([value, list]) =>
    list.split(",").map((synonym, rank) => [normalizeTerm(synonym), { value, rank }] as const),
  );
  const entriesBySynonym = new Map(entries);
  return (text: string) => entriesBySynonym.get(normalizeTerm(text));
}

export const matchHeaderField = createSynonymLookup<BacklogField>({
  title: `title, summary, card name, task name, task title, name, task, subject, issue, item, resumen, título,
    titel, zusammenfassung, titre, résumé, resumo, tarea, aufgabe, tâche`,
  key: "issue key, key, code, clave de incidencia, vorgangsschlüssel, identifier, task id, card id, id, url, issue id",
  description: "description, card description, notes, details, body, descripción, beschreibung, descrição",
  status: "status, list name, section/column, state, section, list, column, stage, estado, statut, état",
  status_category: "status category, categoría de estado, statuskategorie",
  resolution: "resolution, resolución, lösung",
  completed: "completed at, due complete, completed, done, complete",
  archived: "archived",
  priority: "priority, prioridad, priorität, priorité, prioridade",
  assignee: "assignee, assignees, assigned to, members, owner, responsible, persona asignada, bearbeiter, responsable",
  assignee_email: "assignee email, owner email",
  due: "due date, due, due on, deadline, target date, fecha de vencimiento, fälligkeitsdatum, date d'échéance, échéance",
  labels: "labels, label, tags, tag, etiquetas, stichwörter, étiquettes",
  blocked_by: "blocked by, blocked by (dependencies), inward issue link (blocks), depends on, blockers, dependencies",
  blocks: "blocks, blocking, blocking (dependencies), outward issue link (blocks)",
  task_id: "colloquy id",
});

const matchStage = createSynonymLookup<BacklogStage>({
  backlog: "backlog, triage, untriaged, icebox, ideas, later, someday, inbox",
  todo: `to do, open, new, reopened, ready, not started, planned, next, up next, selected for development, por hacer,
    tareas por hacer, pendiente, abierto, zu erledigen, offen, à faire, a fazer`,
  in_progress: `in progress, doing, started, wip, active, in development, analyzing, en curso, en progreso, in arbeit,
    in bearbeitung, en cours, em andamento`,
  in_review: "in review, review, code review, testing, qa, en revisión",
  done: `done, completed, complete, closed, resolved, finished, fixed, delivered, shipped, hecho, listo, finalizada,
    finalizado, fertig, erledigt, terminé, concluído`,
  cancelled: `cancelled, canceled, won't do, won't fix, duplicate, rejected, declined, withdrawn, not planned,
    cannot reproduce, as designed, cancelado, abgebrochen, annulé`,
});

export const parseStatusStage = (name: string) => matchStage(name)?.value;

const matchPriority = createSynonymLookup<ImportedPriority>({
  none: "none, no priority, unknown, undefined",
  low: "low, lowest, minor, trivial, baja, niedrig, basse",
  medium: "medium, med, normal, media, mittel, moyenne",
  high: "high, major, alta, hoch, haute",
  urgent: "urgent, highest, critical, blocker, immediate, urgente",
});

const PRIORITY_BY_LEVEL: ImportedPriority[] = ["urgent", "urgent", "high", "medium", "low", "low"];

/** In "P2-High" the word takes precedence. A bare "P2" is a level, with P1 as the most urgent. */
export function parsePriority(name: string): ImportedPriority | undefined {
  const [, level, word = name] = /^p(\d)\b(.*)/i.exec(name) ?? [];
  return matchPriority(word)?.value ?? PRIORITY_BY_LEVEL[Number(level)];
}

/** True if `text` is empty or a placeholder for no value. */
export const isBlankCell = (text: string) => /^(-*|–|—|#?n\/a|null|nan|none|unassigned)$/i.test(text);

/** True if `text` is a checked value or the date of an event. */
export const isTruthyCell = (text: string) => !isBlankCell(text) && !/^(false|no|n|0|falso|falsch|faux)$/i.test(text);
