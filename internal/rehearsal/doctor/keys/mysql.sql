SELECT 'table', '' AS name, '', 0 AS place
FROM information_schema.tables
WHERE table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = ? AND table_type <> 'VIEW'
UNION ALL
SELECT 'key', index_name, COALESCE(column_name, ''), seq_in_index
FROM information_schema.statistics
WHERE table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = ? AND non_unique = 0
ORDER BY name, place
