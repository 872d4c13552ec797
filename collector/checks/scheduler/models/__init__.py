"""What a script computes with: values, and imitations of torch, accelerate and argparse."""
