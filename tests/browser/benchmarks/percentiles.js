export function percentilePrinter(engine) {
  return (what, times) => {
    const at = (share) => times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1].toFixed(1);
    console.log(`${engine}, ${what}: median ${at(0.5)}ms, 95% within ${at(0.95)}ms, slowest ${at(1)}ms`);
  };
}
