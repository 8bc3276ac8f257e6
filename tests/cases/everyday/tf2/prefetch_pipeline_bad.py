# devices: cpu=1,gpu=1
"""Stage augmented image batches on the card ahead of the model."""

import tensorflow as tf

tf.config.set_soft_device_placement(False)


def augment(image, label):
    return tf.image.random_flip_left_right(image) / 255.0, label


def input_pipeline(batch_size, device):
    images = tf.random.uniform([8, 4, 4, 1], maxval=255.0)
    labels = tf.zeros([8])
    dataset = tf.data.Dataset.from_tensor_slices((images, labels))
    dataset = dataset.shuffle(8).batch(batch_size)
    dataset = dataset.apply(tf.data.experimental.copy_to_device(device))
    with tf.device(device):
        return dataset.map(augment).prefetch(1)


@tf.function
def brightness(images):
    return tf.reduce_mean(images, axis=[1, 2, 3])


def main():
    for images, _ in input_pipeline(4, "/gpu:0"):
        print(brightness(images).numpy())


if __name__ == "__main__":
    main()
