"""The model's own process, run as a script. It ends when its parent does.

Apart from the notebook's kernel, llama.cpp can neither print into a cell nor crash it.
"""

import json
import os
import shutil
import sys


def main() -> None:
    import xllamacpp

    settings = json.loads(sys.stdin.readline())
    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.hostnames = [settings["host"]]
    params.api_keys = [settings["key"]]
    params.n_ctx = settings["context"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    params.n_parallel = 1
    # A cancelled call stops at the end of a batch.
    params.n_batch = params.n_ubatch = 128
    # Rows read earlier are kept, so a row's later judges need not follow its first at once.
    params.cache_ram_mib = 512
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = 1
    try:
        server = xllamacpp.Server(params)
        print(f"listening {server.listening_address}", flush=True)
        sys.stdin.read()
    finally:
        shutil.rmtree(settings["folder"], ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main()
