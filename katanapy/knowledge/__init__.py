"""What a response is and reveals: page type, forms, secrets, API class and technologies."""
