CREATE TRIGGER labelled_task_added AFTER INSERT ON tasks WHEN new.labels != '[]' BEGIN
  INSERT INTO task_labels
    SELECT DISTINCT new.id, lower(value), new.shelf, new.shelf_key, new.due_key, new.change_key FROM json_each(new.labels);
END;
--> statement-breakpoint
CREATE TRIGGER labelled_task_changed AFTER UPDATE OF labels, shelf, shelf_key, due_key, change_key ON tasks
WHEN old.labels != '[]' OR new.labels != '[]' BEGIN
  DELETE FROM task_labels WHERE task_id = old.id;
  INSERT INTO task_labels
    SELECT DISTINCT new.id, lower(value), new.shelf, new.shelf_key, new.due_key, new.change_key FROM json_each(new.labels);
END;
--> statement-breakpoint
CREATE TRIGGER labelled_task_removed AFTER DELETE ON tasks WHEN old.labels != '[]' BEGIN
  DELETE FROM task_labels WHERE task_id = old.id;
END;
