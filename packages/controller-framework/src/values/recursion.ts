/** A recursive call as a generator: it yields each call that it makes, and is given its result. */
export type Call<T> = Generator<Call<T>, T, T>;

/** Runs the calls on the heap, since the API server accepts values nested deeper than our stack. */
export function recurse<T>(first: Call<T>): T {
  const callers: Call<T>[] = [];
  let call = first;
  for (let step = call.next(); ;) {
    if (step.done) {
      const caller = callers.pop();
      if (!caller) return step.value;
      step = (call = caller).next(step.value);
    } else {
      callers.push(call);
      step = (call = step.value).next();
    }
  }
}
