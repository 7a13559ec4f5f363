import os

print("PRIVATE", flush=True)
os._exit(3)
