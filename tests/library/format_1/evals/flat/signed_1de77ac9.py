import os


def signed(output: str, mark: str = ".", token=os.environ["SHOP_TOKEN"]) -> bool:
    return output.endswith(mark)
