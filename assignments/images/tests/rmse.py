from otter.test_files import test_case

OK_FORMAT = False

name = "rmse"
points = None

@test_case(points=0, hidden=False)
def test_floats(rmse):
    """Two pictures of three pixels, which are not modified"""
    import numpy as np
    from checks import close, unchanged
    X, X_hat = (np.array([[10.0, 0, 250], [-7, 7, 7]]), np.array([[9.5, -4, 262], [-7, 8, 5]]))
    close(unchanged(rmse, X=X, X_hat=X_hat), (165.25 / 6) ** 0.5, 'the RMSE')
    close(rmse(X, np.asfortranarray(X_hat)), (165.25 / 6) ** 0.5, 'the RMSE')

@test_case(points=0, hidden=False)
def test_pixels(rmse):
    """uint8 on both sides, for one picture and for many"""
    import numpy as np
    from checks import call, close
    X, X_hat = (np.array([[3, 255, 0, 100]], np.uint8), np.array([[5, 0, 200, 100]], np.uint8))
    for copies in (1, 50000):
        close(call(rmse, X.repeat(copies, axis=0), X_hat.repeat(copies, axis=0)), (105029 / 4) ** 0.5, 'the RMSE')

