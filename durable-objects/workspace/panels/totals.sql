CREATE INDEX documents_listed ON documents (project_id, id) WHERE owner_id IS NULL AND lifecycle = 'active';
--> statement-breakpoint
CREATE TRIGGER transcript_added AFTER INSERT ON transcripts BEGIN
  INSERT INTO list_totals SELECT 'transcripts', coalesce(new.project_id, ''), 1 WHERE true
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER trace_added AFTER INSERT ON traces BEGIN
  INSERT INTO list_totals SELECT 'traces', coalesce(new.project_id, ''), 1 WHERE true
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
  INSERT INTO list_totals SELECT 'generations', coalesce(new.project_id, ''), 1 WHERE new.generation_id IS NOT NULL
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER listed_document_added AFTER INSERT ON documents BEGIN
  INSERT INTO list_totals SELECT 'documents', coalesce(new.project_id, ''), 1 WHERE new.owner_id IS NULL AND new.lifecycle = 'active'
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER transcript_removed AFTER DELETE ON transcripts BEGIN
  INSERT INTO list_totals SELECT 'transcripts', coalesce(old.project_id, ''), -1 WHERE true
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER trace_removed AFTER DELETE ON traces BEGIN
  INSERT INTO list_totals SELECT 'traces', coalesce(old.project_id, ''), -1 WHERE true
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
  INSERT INTO list_totals SELECT 'generations', coalesce(old.project_id, ''), -1 WHERE old.generation_id IS NOT NULL
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER listed_document_removed AFTER DELETE ON documents BEGIN
  INSERT INTO list_totals SELECT 'documents', coalesce(old.project_id, ''), -1 WHERE old.owner_id IS NULL AND old.lifecycle = 'active'
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER listed_document_moved AFTER UPDATE ON documents
WHEN (old.project_id, old.owner_id, old.lifecycle) IS NOT (new.project_id, new.owner_id, new.lifecycle) BEGIN
  INSERT INTO list_totals SELECT 'documents', coalesce(old.project_id, ''), -1 WHERE old.owner_id IS NULL AND old.lifecycle = 'active'
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
  INSERT INTO list_totals SELECT 'documents', coalesce(new.project_id, ''), 1 WHERE new.owner_id IS NULL AND new.lifecycle = 'active'
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
