/** Example queries. Each must run on both SQLite and Postgres. */
export const EXAMPLES = {
  cost: `SELECT ended_day AS day, sum(cost_usd) AS cost_usd,
  CASE WHEN count(cost_usd) < count(*) THEN 'some costs unknown' END AS note
FROM analytics_runs
WHERE ended_day IS NOT NULL
GROUP BY ended_day
ORDER BY ended_day`,
  sessions: `SELECT title, sum(cost_usd) AS cost_usd,
  CASE WHEN count(cost_usd) < count(*) THEN 'some costs unknown' END AS note
FROM analytics_runs JOIN analytics_sessions USING (session_key)
GROUP BY session_key, title
HAVING count(cost_usd) > 0
ORDER BY 2 DESC
LIMIT 20`,
  tools: `SELECT tool, count(*) AS calls, count(*) FILTER (WHERE status = 'failed') AS failed
FROM analytics_tool_calls
GROUP BY tool
ORDER BY failed DESC`,
  approvals: `SELECT action, status, wait_ms / 1000.0 AS seconds
FROM analytics_approvals
WHERE wait_ms IS NOT NULL
ORDER BY wait_ms DESC
LIMIT 20`,
  done: `SELECT day, count(DISTINCT task_id) AS cards
FROM analytics_task_moves
WHERE to_column = 'done' AND from_column <> 'done'
GROUP BY day
ORDER BY day`,
} as const;
