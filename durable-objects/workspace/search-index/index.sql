CREATE VIRTUAL TABLE search_index USING fts5(
  title, body, marks, content = '', contentless_delete = 1, tokenize = 'ascii', prefix = '2 3'
);
--> statement-breakpoint
CREATE VIRTUAL TABLE search_words USING fts5vocab(search_index, instance);
