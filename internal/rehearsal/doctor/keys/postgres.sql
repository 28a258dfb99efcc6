WITH orders AS (
    SELECT oid FROM pg_class
    WHERE oid = to_regclass(concat_ws('.', quote_ident(NULLIF($1, '')), quote_ident($2))) AND relkind IN ('r', 'p')
)
SELECT 'table', '' AS name, '', 0 AS place FROM orders
UNION ALL
SELECT CASE WHEN indpred IS NULL THEN 'key' ELSE 'partial' END, indexrelid::regclass::text, COALESCE(attname::text, ''), place
FROM orders
JOIN pg_index ON indrelid = orders.oid AND indisunique AND indisvalid
JOIN unnest(indkey::int2[]) WITH ORDINALITY AS part (number, place) ON place <= indnkeyatts
LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = number
ORDER BY name, place
