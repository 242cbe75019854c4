"""Classification and regression by neighbours, trees, forests and support vectors."""
