CREATE VIRTUAL TABLE history_index USING fts5(text, content='', columnsize=0, tokenize='ascii', prefix='2 3');
--> statement-breakpoint
CREATE VIRTUAL TABLE history_words USING fts5vocab(history_index, instance);
