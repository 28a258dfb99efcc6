SELECT 'table', '' AS key_name, '', 0 AS place
FROM sqlite_schema WHERE type = 'table' AND name = ?2 COLLATE NOCASE AND lower(?1) IN ('', 'main')
UNION ALL
SELECT 'key', 'PRIMARY', name, pk FROM pragma_table_info(?2) WHERE pk > 0
UNION ALL
SELECT 'key', 'rowid', 'rowid', 1
UNION ALL
SELECT iif(list.partial, 'partial', 'key'), list.name, COALESCE(part.name, ''), part.seqno
FROM pragma_index_list(?2) AS list, pragma_index_info(list.name) AS part
WHERE list."unique" AND list.origin <> 'pk'
ORDER BY key_name, place
