# The data's own test part: MNIST's, or data.test_path.
name: predefined
