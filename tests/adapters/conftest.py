import os

# Tests talk to loopback only.
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
