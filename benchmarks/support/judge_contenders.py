"""One contender of `benchmarks.judge_cpu`. A peer's own Python can run it, without this package.

python -m benchmarks.support.judge_contenders NAME BASE_URL ROWS
"""

import asyncio
import json
import sys
import tempfile
import time

import pandas as pd

INSTRUCTIONS = "Is this reply to a customer polite and to the point? {{output}}"
MODEL = "gpt-4o-mini"
# autoevals scores one row a call and leaves concurrency to the caller. Its CPU time grows with
# the number of connections, so it gets few.
AUTOEVALS_AT_ONCE = 16


def replies(rows, tag=""):
    """Distinct texts of about 300 characters."""
    text = "Thanks for waiting. Your order left our warehouse today and should arrive on Friday. "
    return pd.DataFrame({"output": [f"{tag}Order {row}: {text * 3}" for row in range(rows)]})


def composite_widget(base_url, frame):
    import composite_widget as cw

    model = cw.Model(f"openai:{MODEL}", base_url=base_url)
    with tempfile.TemporaryDirectory() as cache:
        result = cw.Judge("polite", INSTRUCTIONS).run(
            frame, model=model, cache=cache, progress=False
        )
    return int(result.score.notna().sum())


def autoevals(base_url, frame):
    from autoevals import LLMClassifier
    from openai import AsyncOpenAI

    async def score_all():
        async with AsyncOpenAI(base_url=base_url, api_key="none") as client:
            judge = LLMClassifier(
                "polite", INSTRUCTIONS, {"pass": 1, "fail": 0}, model=MODEL, client=client
            )
            texts = iter(frame.output)

            async def work():
                return [(await judge.eval_async(output=text)).score for text in texts]

            parts = await asyncio.gather(*(work() for _ in range(AUTOEVALS_AT_ONCE)))
        return sum(score is not None for part in parts for score in part)

    return asyncio.run(score_all())


def phoenix_evals(base_url, frame):
    from phoenix.evals import LLM, async_evaluate_dataframe, create_classifier

    llm = LLM(provider="openai", model=MODEL, base_url=base_url, api_key="none")
    judge = create_classifier("polite", INSTRUCTIONS, llm, {"pass": 1, "fail": 0})
    scored = asyncio.run(async_evaluate_dataframe(frame, [judge], hide_tqdm_bar=True))
    return int(scored["polite_score"].notna().sum())


CONTENDERS = {
    "composite-widget": composite_widget,
    "autoevals": autoevals,
    "phoenix-evals": phoenix_evals,
}

if __name__ == "__main__":
    contender, base_url, rows = CONTENDERS[sys.argv[1]], sys.argv[2], int(sys.argv[3])
    loading = time.process_time()
    contender(base_url, replies(3, "Warm-up. "))
    frame, cpu, wall = replies(rows), time.process_time(), time.perf_counter()
    scored = contender(base_url, frame)
    assert scored == rows, f"Only {scored} of {rows} rows were scored."
    taken = {"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall}
    print(json.dumps({**taken, "loading": cpu - loading}))
