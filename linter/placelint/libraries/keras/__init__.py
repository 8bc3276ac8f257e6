"""Keras 3, `tf_keras` and TensorFlow 1.15's `tf.keras`. `generations.py` names their differences."""
